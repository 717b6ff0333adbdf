package rulegen

import "regexp"

// Names here are in lower case, except for switchName and questionName, which need to see where a word ends.

// envelope is what ARM defines for every resource. Normalization deals with some of it, and the rest does not move by itself.
var envelope = []string{"id", "name", "type", "systemdata", "location", "tags", "kind", "sku", "plan", "zones", "identity", "extendedlocation"}

// identifiers say which element or which other resource is meant. Shared base models flag them even where users write them.
var identifiers = []string{"id", "name", "type"}

var (
	switchName = regexp.MustCompile(`^(?i:enable|disable|allow)[A-Z]|(?i:enabled|disabled)$`)

	// masterName is a replica's link to its master. That it goes may be the only sign of a promotion, which is sent by PATCH.
	masterName = regexp.MustCompile(`^master\w*id$`)

	modeName = regexp.MustCompile(`createmode$`)
	// originName is what a mode of creation copies or restores from.
	originName = regexp.MustCompile(`^(source|restor|recover|replica|pointintime|longtermretentionbackup)`)

	// passwordName is what no GET returns, although many schemas do not say so.
	passwordName = regexp.MustCompile(`(password|secret|(account|access|api|policy|shared)key|connectionstring)$`)

	// protectedName is what the providers of machines and containers take and never return, and do not flag.
	protectedName = regexp.MustCompile(`protected(settings|parameters)$|^(customdata|securevalue)$`)
	// questionName asks about a password, and holds none.
	questionName = regexp.MustCompile(`^(is|has|use|require|requires|generate|regenerate)[A-Z]`)

	digestName = regexp.MustCompile(`^(thumbprint|publickeyhash|publicdata|(public|validated)certdata)$|withversion$`)
	stampName  = regexp.MustCompile(`^(last|time)?(modified|updated)(at|on|date|time|datetime)?(utc)?$|^(revision|_ts)$`)
	// secretKind matches the types that are there to hold a value which a GET withholds.
	secretKind = regexp.MustCompile(`(secrets|keys|certificates|credentials|namedvalues|keypolicies)$`)
)
