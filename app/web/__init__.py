"""The web app: one pier as you type, or an inventory, from a server on this computer alone."""
