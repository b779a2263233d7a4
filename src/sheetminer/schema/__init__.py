"""What each column and label means. Nothing outside this package looks at their words."""
