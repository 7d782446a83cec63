"""What happens around the trials."""
