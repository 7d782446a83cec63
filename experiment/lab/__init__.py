"""What happens before and after the window: intake, checks, launching, closing, backup and import."""
