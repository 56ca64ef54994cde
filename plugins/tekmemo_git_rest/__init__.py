"""What the forge plugins share: one client, and the bot's dealings with any REST API."""
