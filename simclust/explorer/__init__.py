"""The interactive page, the notebook widget and plots."""
