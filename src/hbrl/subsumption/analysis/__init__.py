"""Why a policy earns what it does: who controls, what each part is worth, what errors do."""
