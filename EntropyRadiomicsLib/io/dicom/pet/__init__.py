"""PET as body-weight SUV."""
