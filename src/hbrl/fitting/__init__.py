"""Find the constants with which a twin moves as the robot in some bags did."""
