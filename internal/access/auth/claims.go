package auth

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

type claims struct {
	jwt.RegisteredClaims
	Subject  identifier `json:"sub"`
	Party    identifier `json:"azp"`
	ClientID identifier `json:"client_id"`
	Name     string     `json:"name"`
}

// isFor reports whether the token was issued for one of the audiences. Clerk and Cognito name only the
// application that asked for it. That never overrules an aud: an application asks for other APIs' tokens too.
func (c *claims) isFor(audiences []string) bool {
	named := c.Audience
	if len(named) == 0 {
		named = []string{string(cmp.Or(c.Party, c.ClientID))}
	}
	return slices.ContainsFunc(named, func(name string) bool { return slices.Contains(audiences, name) })
}

// identifier is a string, or a whole number with all its digits. Any other value leaves it empty.
type identifier string

func (id *identifier) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		return json.Unmarshal(value, (*string)(id))
	}
	if strings.Trim(string(value), "-0123456789") == "" {
		*id = identifier(value)
	}
	return nil
}
