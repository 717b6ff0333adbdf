# Placement that a service changes when it fails over.

- type: [Microsoft.DBforPostgreSQL/flexibleServers, Microsoft.DBforMySQL/flexibleServers]
  adr: 0008-zones-that-a-failover-swaps
  preserve:
    - path: /properties/availabilityZone
      override: true
      when: {path: /properties/highAvailability/mode, oneOf: [ZoneRedundant]}
    - path: /properties/highAvailability/standbyAvailabilityZone
      override: true
      when: {path: /properties/highAvailability/mode, oneOf: [ZoneRedundant]}
  cases:
    - name: the standby takes over
      desired: {properties: {availabilityZone: "1", highAvailability: {mode: ZoneRedundant, standbyAvailabilityZone: "2"}}}
      baseline: {properties: {availabilityZone: "1", highAvailability: {mode: ZoneRedundant, standbyAvailabilityZone: "2"}}}
      observed: {properties: {availabilityZone: "2", highAvailability: {mode: ZoneRedundant, standbyAvailabilityZone: "1"}}}
      expect: skip
    - name: someone removes the standby
      desired: {properties: {availabilityZone: "1", highAvailability: {mode: ZoneRedundant, standbyAvailabilityZone: "2"}}}
      baseline: {properties: {availabilityZone: "1", highAvailability: {mode: ZoneRedundant, standbyAvailabilityZone: "2"}}}
      observed: {properties: {availabilityZone: "1", highAvailability: {mode: Disabled}}}
      expect: put
