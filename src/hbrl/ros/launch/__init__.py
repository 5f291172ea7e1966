"""The two front doors, `hbrl up` and `ros2 launch`, from their arguments to processes."""
