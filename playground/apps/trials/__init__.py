"""The pages, storage and background work of trials and provider checks."""
