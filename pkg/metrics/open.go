package metrics

// OpenReason says why a proxy has failed open, and forwards every request.
type OpenReason string

// The reasons to fail open.
const (
	OpenCRD       OpenReason = "CRD"
	OpenRole      OpenReason = "Role"
	OpenKey       OpenReason = "Key"
	OpenAPIServer OpenReason = "APIServer"
	OpenRules     OpenReason = "Rules"
	OpenReplica   OpenReason = "Replica"
)

var openReasons = []OpenReason{OpenCRD, OpenRole, OpenKey, OpenAPIServer, OpenRules, OpenReplica}

// ProxyOpen notes why the proxy is open, or with "" that it is not. The series start at the first call.
func (m *Metrics) ProxyOpen(current OpenReason) {
	if m == nil {
		return
	}
	for _, reason := range openReasons {
		value := 0.0
		if reason == current {
			value = 1
		}
		m.c.open.WithLabelValues(string(reason)).Set(value)
	}
}
