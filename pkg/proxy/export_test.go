package proxy

// ShutdownTime is the longest that a shutdown takes.
const ShutdownTime = drainTimeout + storeTimeout + releaseTimeout
