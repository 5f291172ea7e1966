"""Reading bags, whoever wrote them and however they ended. Nothing here writes to one."""
