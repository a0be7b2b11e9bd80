"""What every page is made with: templates, escaping, numbers in words and the charts' common look."""
