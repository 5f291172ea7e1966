"""Learning when each behavior should act, and when it should leave the choice to those below."""
