"""The few types and services that every layer shares."""
