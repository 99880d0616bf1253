"""What a user asks for, from start to finish: extract, check, study, predict, map, verify and demo."""
