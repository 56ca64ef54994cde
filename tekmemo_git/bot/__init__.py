"""The pull request bot."""
