package redact

import (
	"strings"
	"testing"
)

func TestShippedSecrets(t *testing.T) {
	const random = "q7Zp4Kx9Lm2Vb8Nc5Rt1Yw6Hd3Jf0Gs"
	for _, c := range []struct {
		find   func(string) []Sighting
		text   string
		secret bool
	}{
		{InSource, `const k="sk-` + random + `";`, true},
		{InSource, `fetch(u,{headers:{Authorization:"Bearer ` + random + `"}})`, true},
		{InSource, `{"clientSecret": "` + random + `"}`, true},
		{InSource, "-----BEGIN PRIVATE KEY-----\n" + random + random + "\n-----END PRIVATE KEY-----", true},
		{InSource, `"-----BEGIN PRIVATE KEY-----\n` + random + random + `\n-----END PRIVATE KEY-----"`, true},
		{InSource, `if(s.startsWith("-----BEGIN PRIVATE KEY-----"))return a.b`, false},
		{InSource, `e.token=t.nextToken,n.password=r,{apiKey:o.apiKey,key:"` + random + `"}`, false},
		{InSource, `"data:font/woff;base64,AAAA/AKIA` + random + `+x=="`, false},
		{InSource, `"eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEuanMiXX0"`, false},
		{InSource, `class="sk-fading-circle" key="sk-xxxxxxxxxxxxxxxxxxxxxxxx" id="AKIAIOSFODNN7EXAMPLE"`, false},
		{InSource, `{"signature":"` + random + `"}` + "\n  token: CreateOAuth2TokenRequestBody\n", false},
		{InAssignments, "a=1\r\nexport DB_PASSWORD='" + random + "' # mine\r\n", true},
		{InAssignments, "//registry.example/:_authToken=" + random, true},
		{InAssignments, "//registry.example/:_authToken=${NPM_TOKEN}\nAPI_KEY=\nTOKEN=your-token-here\nPORT=3080\n", false},
	} {
		found := c.find(c.text)
		if len(found) > 0 != c.secret || c.secret && (!strings.Contains(found[0].Value, random) || !strings.HasPrefix(c.text[found[0].Offset:], found[0].Value)) {
			t.Errorf("%s: found %v", c.text, found)
		}
	}
}
