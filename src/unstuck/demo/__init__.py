"""Two scripted agents, a real throwaway project, real test runs and the real monitor."""
