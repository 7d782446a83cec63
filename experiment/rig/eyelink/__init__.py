"""The EyeLink 1000, through pylink."""
