"""Tables, models, losses, fits and regret."""
