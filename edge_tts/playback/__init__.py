"""Who speaks when: utterances, the scheduler, and the player that drives it."""
