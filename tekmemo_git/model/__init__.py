"""The rows that memory holds, their limits, and the errors that users see."""
