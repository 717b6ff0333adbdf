package proxy

// BaselineName returns the name of a resource's Baseline.
var BaselineName = baselineName

// ShutdownTime is the longest that a shutdown takes.
const ShutdownTime = drainTimeout + storeTimeout + releaseTimeout
