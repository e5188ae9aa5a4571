package redact

import (
	"slices"
	"strings"
)

// rank is how strongly a key's name says that its value is secret.
type rank int

const (
	rankInnocent rank = iota
	rankSuspect       // key, tokenId: secret if the value looks generated
	rankGroup         // credentials, apiKeys: as suspect, but it often holds several secrets
	rankSecret        // apiKey, password: secret unless the value is harmless
)

type keyName struct {
	rank     rank
	password bool // chosen by a person, so it may be a plain word
}

func readKey(key string) keyName {
	words := keyWords(key)
	if len(words) == 0 {
		return keyName{}
	}
	last, before := words[len(words)-1], words[:len(words)-1]
	joined := strings.Join(words, "")
	variable := len(before) > 0 && key == strings.ToUpper(key)
	switch {
	case len(before) > 0 && listed(words[0], " max min num has is use require show hide "):
		return keyName{}
	case hasAnySuffix(joined, "password", "passwd", "passphrase", "passcode", "密码", "口令"),
		last == "pass" && (variable || len(before) == 0 || listed(words[0], " db smtp mail email auth admin user proxy ")),
		last == "pwd" && key != "PWD":
		return keyName{rank: rankSecret, password: true}
	case hasAnySuffix(joined, "token", "secret", "authorization", "cookie", "密钥", "秘钥", "令牌"),
		hasAnySuffix(joined, "apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey", "accountkey",
			"masterkey", "licensekey", "signingkey", "encryptkey", "encryptionkey", "aeskey", "subscriptionkey"),
		variable && listed(last, " key pat ") && !slices.Contains(before, "public"),
		key == "_auth", listed(joined, " ak sk "), strings.HasPrefix(key, "dsh-auth-"):
		return keyName{rank: rankSecret}
	case listed(last, " auth credential credentials secrets tokens passwords cookies "), hasAnySuffix(joined, "apikeys"):
		return keyName{rank: rankGroup}
	case listed(last, " env file path dir name ref url hash digest "), slices.Contains(before, "public"):
		return keyName{}
	case slices.ContainsFunc(words, func(word string) bool {
		return listed(word, " key keys apikey token secret password sig signature jwt bearer ")
	}):
		return keyName{rank: rankSuspect}
	}
	return keyName{}
}

// keyWords splits apiKey, API_KEY_2 and x-api-key alike, into lower-case words without digits.
func keyWords(key string) []string {
	var words []string
	for i := 0; i < len(key); {
		end := skip(key, skip(key, i, isUpper), func(c byte) bool { return isLower(c) || isWide(c) })
		if end > i {
			words = append(words, strings.ToLower(key[i:end]))
		}
		i = max(end, i+1)
	}
	return words
}
