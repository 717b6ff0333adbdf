package armtest

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"time"
)

// digest makes random-looking bytes that are the same in every run.
func digest(serial uint64, purpose string) []byte {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64([]byte(purpose), serial))
	return sum[:]
}

func guid(serial uint64) string {
	h := hex.EncodeToString(digest(serial, "guid")[:16])
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

// timestamp differs at every call, even if the clock stands still.
func (s *Server) timestamp() string {
	const tick = 100 * time.Nanosecond // the resolution of ARM's timestamps
	s.lastTimestamp = slices.MaxFunc([]time.Time{s.lastTimestamp.Add(tick), s.now}, time.Time.Compare)
	return s.lastTimestamp.UTC().Format("2006-01-02T15:04:05.0000000Z")
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// expand copies a value from a Behavior and fills in its placeholders.
func (s *Server) expand(template any, r *resource, body object) any {
	return mapStrings(template, func(text string) string {
		if !strings.Contains(text, "{") {
			return text
		}
		return placeholder.ReplaceAllStringFunc(text, func(name string) string {
			switch name {
			case "{name}":
				return r.name
			case "{group}":
				return r.group
			case "{location}":
				return locationOf(body)
			case "{time}":
				return s.timestamp()
			case "{guid}":
				return guid(s.nextSerial())
			case "{key1}", "{key2}":
				return base64.StdEncoding.EncodeToString(digest(r.keySerial, name))
			}
			return name
		})
	})
}

// locationOf returns the body's location in its short form, "westus2".
func locationOf(body object) string {
	location, _ := body["location"].(string)
	return strings.ToLower(strings.ReplaceAll(location, " ", ""))
}

var displayLocations = func() map[string]string {
	byShortName := map[string]string{}
	for _, name := range []string{
		"Australia East", "Australia Southeast", "Brazil South", "Canada Central", "Canada East", "Central India",
		"Central US", "East Asia", "East US", "East US 2", "France Central", "Germany West Central", "Italy North",
		"Japan East", "Japan West", "Korea Central", "North Central US", "North Europe", "Norway East", "Poland Central",
		"South Africa North", "South Central US", "South India", "Southeast Asia", "Spain Central", "Sweden Central",
		"Switzerland North", "UAE North", "UK South", "UK West", "West Central US", "West Europe", "West US",
		"West US 2", "West US 3",
	} {
		byShortName[locationOf(object{"location": name})] = name
	}
	return byShortName
}()
