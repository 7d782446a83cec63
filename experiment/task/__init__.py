"""What happens in the window: the session, its trials and pages, and the operator's menus."""
