"""Critical points in closed form: guessed from their digits, then verified."""
