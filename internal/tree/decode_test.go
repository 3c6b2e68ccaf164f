package tree

import (
	"testing"

	"golang.org/x/net/html/charset"
)

func TestDecodeUndeclared(t *testing.T) {
	for _, test := range []struct{ encoding, contentType, text string }{
		{"windows-1252", "", "name,city\nCafé Rouge,Akron\nSmith’s – North,€12"},
		{"windows-1252", "text/csv; charset=utf-8", "Name;Ort\nMüller;Köln"},
		{"utf-8", "text/html; charset=iso-8859-1", "<p>Müller, Köln</p>"},
		{"windows-1250", "", "Nazwa;Miasto;Liczba\nZakłady Mięsne;Łódź;12\nSpółdzielnia Pracy;Gdańsk;40\nPrzedsiębiorstwo Świt;Wrocław;7\n"},
		{"windows-1251", "", "Название;Город;Число\nЗавод Прогресс;Москва;12\nФабрика Заря;Казань;40\nКомбинат Север;Новосибирск;7\n"},
		{"shift_jis", "", "会社名,所在地,人数\n山田製作所,東京都,12\nさくら食品,大阪府,40"},
		{"utf-16le", "", "\ufeffName\tOrt\nMüller\tKöln"},
	} {
		encoding, _ := charset.Lookup(test.encoding)
		body, err := encoding.NewEncoder().Bytes([]byte(test.text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Decode(body, test.contentType); err != nil || string(got) != test.text && "\ufeff"+string(got) != test.text {
			t.Errorf("%s as %q: got %q, %v", test.encoding, test.contentType, got, err)
		}
	}
	if got, _ := Decode([]byte("Müller, Köln, Caf\xe9"), ""); string(got) != "Müller, Köln, Caf\ufffd" {
		t.Errorf("UTF-8 with a stray byte: got %q", got)
	}
}
