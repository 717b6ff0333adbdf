# The start of the backup window moves as old backups expire.
- type: Microsoft.DBforPostgreSQL/flexibleServers
  ignore: [/properties/backup/earliestRestoreDate]

# A PUT that leaves subnets out deletes them.
- type: Microsoft.Network/virtualNetworks
  preserve: [/properties/subnets]
