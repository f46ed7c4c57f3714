"""The measures of clusterability of Ackerman and Ben-David."""
