"""How well a session is going: advice, and the page that shows it."""
