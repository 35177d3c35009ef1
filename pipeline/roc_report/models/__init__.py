"""Model kinds: columns -> scores."""
