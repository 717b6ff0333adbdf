package armtest

const (
	groupType = "microsoft.resources/resourcegroups"
	lockType  = "microsoft.authorization/locks"

	roleAssignmentType = "microsoft.authorization/roleassignments"

	// tenantID is that of every identity.
	tenantID = "11111111-1111-1111-1111-111111111111"
)

// builtIn is shared by all servers and never changed after init.
var builtIn = map[string]*Behavior{
	groupType: {Delete: LocationHeader, NeedsLocation: true},
	lockType:  {NoState: true},

	"microsoft.storage/storageaccounts": {
		Create: LocationHeader, Put: Merge, NeedsLocation: true,
		BusyCode: "StorageAccountOperationInProgress", NotProvisionedCode: "StorageAccountIsNotProvisioned",
		Defaults: object{
			"/kind":                                 "StorageV2",
			"/sku/tier":                             "Standard",
			"/properties/accessTier":                "Hot",
			"/properties/allowBlobPublicAccess":     false,
			"/properties/minimumTlsVersion":         "TLS1_0",
			"/properties/supportsHttpsTrafficOnly":  true,
			"/properties/encryption/keySource":      "Microsoft.Storage",
			"/properties/networkAcls/bypass":        "AzureServices",
			"/properties/networkAcls/defaultAction": "Allow",
			"/properties/networkAcls/ipRules":       []any{},
		},
		ReadOnly: object{
			"/properties/creationTime":          "{time}",
			"/properties/primaryLocation":       "{location}",
			"/properties/statusOfPrimary":       "available",
			"/properties/primaryEndpoints/blob": "https://{name}.blob.core.windows.net/",
		},
		ComesWith: map[string]object{
			"blobServices/default":  {"cors": noCORS, "deleteRetentionPolicy": object{"allowPermanentDelete": false, "enabled": false}},
			"fileServices/default":  {"cors": noCORS, "shareDeleteRetentionPolicy": object{"enabled": true, "days": 7}},
			"queueServices/default": {"cors": noCORS},
			"tableServices/default": {"cors": noCORS},
		},
		Actions: object{"listKeys": object{"keys": []any{
			object{"keyName": "key1", "value": "{key1}", "permissions": "FULL"},
			object{"keyName": "key2", "value": "{key2}", "permissions": "FULL"},
		}}},
	},

	"microsoft.storage/storageaccounts/blobservices":  &storageService,
	"microsoft.storage/storageaccounts/fileservices":  &storageService,
	"microsoft.storage/storageaccounts/queueservices": &storageService,
	"microsoft.storage/storageaccounts/tableservices": &storageService,

	"microsoft.network/virtualnetworks": network(Behavior{
		Defaults:    object{"/properties/enableDdosProtection": false},
		Collections: []Collection{{Name: "subnets"}, {Name: "virtualNetworkPeerings", KeptWhenOmitted: true}},
	}),
	"microsoft.network/virtualnetworks/subnets": networkChild(Behavior{
		InUseCode: "InUseSubnetCannotBeDeleted",
		Defaults: object{
			"/properties/delegations":                       []any{},
			"/properties/privateEndpointNetworkPolicies":    "Disabled",
			"/properties/privateLinkServiceNetworkPolicies": "Enabled",
		},
	}),
	"microsoft.network/virtualnetworks/virtualnetworkpeerings": networkChild(Behavior{}),
	"microsoft.network/routetables": network(Behavior{
		InUseCode:   "InUseRouteTableCannotBeDeleted",
		Defaults:    object{"/properties/disableBgpRoutePropagation": false},
		Collections: []Collection{{Name: "routes"}},
	}),
	"microsoft.network/routetables/routes": networkChild(Behavior{
		Defaults: object{"/properties/hasBgpOverride": false},
	}),
	"microsoft.network/networksecuritygroups": network(Behavior{
		InUseCode:   "InUseNetworkSecurityGroupCannotBeDeleted",
		Collections: []Collection{{Name: "securityRules"}},
	}),
	"microsoft.network/networksecuritygroups/securityrules": networkChild(Behavior{
		Defaults: object{"/properties/sourcePortRanges": []any{}, "/properties/destinationPortRanges": []any{}},
	}),
	"microsoft.network/networkinterfaces": network(Behavior{InUseCode: "NicInUse"}),
	"microsoft.network/loadbalancers": {
		Create: SucceededWithHeader, Update: SucceededWithHeader, Delete: AsyncHeader,
		ETag: WeakETag, NeedsLocation: true, MismatchCode: "PreconditionFailedEtagMismatch",
		Defaults: object{"/sku/name": "Basic", "/sku/tier": "Regional"},
		ReadOnly: object{"/properties/resourceGuid": "{guid}"},
		Collections: []Collection{
			{Name: "frontendIPConfigurations"}, {Name: "backendAddressPools"}, {Name: "loadBalancingRules"},
			{Name: "probes"}, {Name: "inboundNatRules"}, {Name: "outboundRules"},
		},
	},
	"microsoft.network/trafficmanagerprofiles": {
		NoState: true, NeedsLocation: true,
		Defaults: object{
			"/properties/profileStatus":                           "Enabled",
			"/properties/trafficViewEnrollmentStatus":             "Disabled",
			"/properties/endpoints":                               []any{},
			"/properties/monitorConfig/intervalInSeconds":         30,
			"/properties/monitorConfig/timeoutInSeconds":          10,
			"/properties/monitorConfig/toleratedNumberOfFailures": 3,
		},
		ReadOnly: object{
			"/properties/dnsConfig/fqdn":                     "{name}.trafficmanager.net",
			"/properties/monitorConfig/profileMonitorStatus": "Inactive",
		},
	},
	"microsoft.network/dnszones": {
		Delete: AsyncHeader, ETag: StrongETag, NoState: true, NeedsLocation: true,
		Defaults: object{"/properties/zoneType": "Public"},
		ReadOnly: object{
			"/properties/maxNumberOfRecordSets": 10000,
			"/properties/nameServers":           []any{"ns1-01.azure-dns.com.", "ns2-01.azure-dns.net."},
		},
	},

	"microsoft.dbforpostgresql/flexibleservers": {
		Create: BothHeaders, Update: BothHeaders, Delete: BothHeaders,
		NoState: true, NeedsLocation: true, DisplayLocation: true, BusyCode: "ServerBusy",
		WriteOnly:  []string{"/properties/administratorLoginPassword", "/properties/createMode"},
		CreateOnly: []string{"/properties/createMode"},
		Volatile:   []string{"/properties/backup/earliestRestoreDate"},
		Defaults: object{
			"/properties/availabilityZone":            "1",
			"/properties/authConfig/passwordAuth":     "Enabled",
			"/properties/backup/backupRetentionDays":  7,
			"/properties/backup/geoRedundantBackup":   "Disabled",
			"/properties/highAvailability/mode":       "Disabled",
			"/properties/network/publicNetworkAccess": "Enabled",
			"/properties/storage/storageSizeGB":       32,
		},
		ReadOnly: object{
			"/systemData/createdAt":                "{time}",
			"/properties/state":                    "Ready",
			"/properties/fullyQualifiedDomainName": "{name}.postgres.database.azure.com",
		},
		ComesWith: map[string]object{
			"configurations/azure.extensions":           serverParameter("Set", ""),
			"configurations/log_min_duration_statement": serverParameter("Integer", "-1"),
			"configurations/max_connections":            serverParameter("Integer", "100"),
			"configurations/require_secure_transport":   serverParameter("Boolean", "on"),
			"configurations/work_mem":                   serverParameter("Integer", "4096"),
		},
	},
	"microsoft.dbforpostgresql/flexibleservers/configurations": {
		Create: BothHeaders, Update: BothHeaders, Put: Merge, NoState: true, NoDelete: true, BusyCode: "ServerBusy",
	},
	"microsoft.documentdb/databaseaccounts": {
		Create: AsyncHeader, Update: AsyncHeader, Delete: BothHeaders, NeedsLocation: true, DisplayLocation: true,
		Defaults: object{
			"/kind":                               "GlobalDocumentDB",
			"/properties/enableAutomaticFailover": false,
			"/properties/publicNetworkAccess":     "Enabled",
			"/properties/consistencyPolicy/defaultConsistencyLevel": "Session",
		},
		ReadOnly: object{
			"/systemData/createdAt":        "{time}",
			"/properties/instanceId":       "{guid}",
			"/properties/documentEndpoint": "https://{name}.documents.azure.com:443/",
		},
		Actions: object{
			"listKeys": object{"primaryMasterKey": "{key1}", "secondaryMasterKey": "{key2}"},
			"listConnectionStrings": object{"connectionStrings": []any{object{
				"description":      "Primary SQL Connection String",
				"connectionString": "AccountEndpoint=https://{name}.documents.azure.com:443/;AccountKey={key1};",
			}}},
		},
	},
	"microsoft.cache/redis": {
		Create: StateOnly, Update: StateOnly, Delete: LocationHeader,
		NeedsLocation: true, DisplayLocation: true, BusyCode: "Conflict",
		Defaults: object{
			"/properties/enableNonSslPort":    false,
			"/properties/publicNetworkAccess": "Enabled",
			"/properties/redisVersion":        "6.0",
		},
		ReadOnly: object{
			"/properties/hostName": "{name}.redis.cache.windows.net",
			"/properties/port":     6379,
			"/properties/sslPort":  6380,
		},
	},
	poolType: {
		Create: AsyncHeader, Update: AsyncHeader, Delete: BothHeaders,
		Put: MergeIgnoringNull, ETag: PropertiesETag, LowercaseGroup: true, BusyCode: "OperationNotAllowed",
		Defaults: object{"/properties/osType": "Linux", "/properties/osDiskSizeGB": 128, "/properties/enableAutoScaling": false},
		ReadOnly: object{"/properties/powerState/code": "Running"},
	},
	"microsoft.managedidentity/userassignedidentities": {
		Create: RelativeLocation, NoState: true, NeedsLocation: true, LowercaseGroup: true,
		ReadOnly: object{"/properties/principalId": "{guid}", "/properties/clientId": "{guid}", "/properties/tenantId": tenantID},
	},
	"microsoft.managedidentity/userassignedidentities/federatedidentitycredentials": {NoState: true},
	"microsoft.operationalinsights/workspaces": {
		ReadOnly: object{"/properties/customerId": "{guid}"},
		Actions:  object{"sharedKeys": object{"primarySharedKey": "{key1}", "secondarySharedKey": "{key2}"}},
	},
	"microsoft.sql/servers/outboundfirewallrules":   {Create: AsyncHeader, Update: AsyncHeader, RestingState: "Ready"},
	"microsoft.apimanagement/service/products/apis": {NoGet: true, NoState: true},

	"microsoft.authorization/rolemanagementpolicies": {NoPut: true, NoState: true},
	"microsoft.web/sites":                            &webApp,
	"microsoft.web/sites/slots":                      &webApp,
	"microsoft.relay/namespaces/wcfrelays":           {NoState: true, AbsentStatus: 204},
	"microsoft.securityinsights/settings":            {NoState: true, ETag: BodyETag, ETagInBody: "/etag"},
	"microsoft.keyvault/vaults": {
		WriteOnly: []string{"/properties/createMode"},
		SoftDelete: &SoftDelete{
			Code: "ConflictError", Message: "A vault with the same name already exists in deleted state.",
			Path: "/properties/createMode", Value: "recover", When: "/properties/enableSoftDelete",
		},
	},
	"microsoft.storage/storageaccounts/blobservices/containers/immutabilitypolicies": {NoState: true, ETag: StrongETag, DeleteNeedsIfMatch: true},
}

func init() {
	// These two write other resources, whose behavior is looked up here: they cannot be in the literal.
	builtIn["microsoft.insights/components"] = &Behavior{afterWrite: addSmartDetection}
	builtIn["microsoft.containerservice/managedclusters"] = managedCluster()
	for _, record := range []string{"a", "aaaa", "caa", "cname", "mx", "ns", "ptr", "srv", "txt"} {
		builtIn["microsoft.network/dnszones/"+record] = &Behavior{
			ETag: StrongETag, Defaults: object{"/properties/targetResource": object{}},
		}
	}
}

var (
	storageService = Behavior{Put: Merge, NoState: true, NoDelete: true}
	webApp         = Behavior{ShownByChild: map[string]string{"config/web": "/properties/siteConfig"}}
	noCORS         = object{"corsRules": []any{}}
)

func serverParameter(dataType, value string) object {
	return object{"value": value, "defaultValue": value, "dataType": dataType, "source": "system-default"}
}

func networkChild(b Behavior) *Behavior {
	b.Create, b.Update, b.Delete = AsyncHeader, AsyncHeader, AsyncHeader
	return &b
}

func network(b Behavior) *Behavior {
	b.ETag, b.NeedsLocation = WeakETag, true
	b.ReadOnly = object{"/properties/resourceGuid": "{guid}"}
	return networkChild(b)
}
