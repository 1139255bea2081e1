"""Links between documents and their places, from columns and side files, as sparse graphs."""
