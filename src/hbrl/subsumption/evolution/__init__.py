"""Co-evolving the behaviors' tables, while each life learns its structure and passes it on."""
