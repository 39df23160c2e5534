"""Playing a lesson: a few sentences beside one of the app's own views."""
