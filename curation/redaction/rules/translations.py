"""The few phrases that rules need in the other languages that the NER model reads."""

import re

# Keys and headings, by the name of their cue. A space stands for any way to join words.
KEYS = {
    "password": "kennwort|wachtwoord|hasło|heslo|şifre|parola|lösenord|adgangskode|passord|salasana"
    "|jelszó|lozinka|geslo|slaptažodis|parool|contrasenya|contrasena|kata sandi|kata laluan"
    "|mật khẩu|пароль|парола|лозинка|κωδικός πρόσβασης|密码|密碼|パスワード|暗証番号|비밀 번호"
    "|كلمة المرور|كلمة السر|رمز عبور|پاس ورڈ|סיסמה|पासवर्ड|પાસવર્ડ|รหัสผ่าน|პაროლი|գաղտնաբառ",
    "birth": "(?:date|data|fecha|datum) (?:de |di )?(?:naissance|nasci(?:ta|mento)|nacimiento"
    "|naixement|urodzenia|nașterii|narození|narodenia|rođenja|rojstva)|geboorte datum|geburtstag"
    "|doğum tarihi|födelse datum|fødsels dato|syntymä aika|születési dátum|gimimo data|sünniaeg"
    "|ta(?:nggal|rikh) lahir|ngày sinh|дата (?:рождения|народження|на раждане)|ημερομηνία γέννησης"
    "|生年月日|誕生日|出生日期|生日|생년월일|تاريخ الميلاد|تاریخ تولد|תאריך לידה|जन्म तिथि|วันเกิด",
    "id": "kunde?n? nummer|klant nummer|(?:n[uú]m[eé]ro|codice|numer) (?:de |di )?(?:cliente?"
    "|klienta|passeport|pas?saporto?e?)|(?:reisepass|ausweis|paspoort) nummer|müşteri no"
    "|номер (?:паспорта|клиента)|会員番号|顧客番号|护照号码?|身份证号?码?|身分證|주민 등록 번호",
    "name": "voornaam|achternaam|familienname|nom de famille|prenom|cognome|sobrenome|nazwisko|imię"
    "|příjmení|soyadı?|förnamn|efternamn|fornavn|e[ft]ternavn|etunimi|sukunimi|họ tên|фамилия"
    "|прізвище|фио|姓名|氏名|성명",
}

_BEFORE_OWN_NAME = (
    r"my (?:\w+ )?name(?: is|'s|:)|i am|i'?m|call me|this is|ich hei(?:ß|ss)e|ich bin|name ist"
    r"|hier (?:ist|spricht)|je m'appelle|je suis|nom est|c'est|me llamo|soy|nombre es|me chamo"
    r"|chamo-me|sou(?: [ao])?|nome [éè]|mi chiamo|sono|em dic|ik heet|ik ben|naam is|nazywam się"
    r"|na imię|jestem|jmenuji se|volám sa|zovem se|ime mi je|jag heter|jeg he(?:dd|t)er|navn er"
    r"|olen|nimeni on|nevem|mă numesc|adım|ismim|ben|nama saya|tên (?:tôi )?là|зовут|звати"
    r"|казвам се|λένε|اسمي|اسم من|میرا نام|שמי|मेरा नाम|माझे नाव|મારું નામ"
)
_BEFORE_OWN_NAME_UNSPACED = "我叫|我是|名字是|名前は|私は|저는|이름은|ชื่อ"
BEFORE_OWN_NAME = re.compile(
    rf"(?i)(?:\b(?:{_BEFORE_OWN_NAME}) |(?:{_BEFORE_OWN_NAME_UNSPACED}) ?)\Z"
)
AFTER_OWN_NAME = re.compile(r"(?i) (?:here|speaking|vagyok)\b| ?(?:と申します|といいます|입니다)")
ASKS_FOR_A_NAME = re.compile(
    r"(?i)name\b|naam\b|na[mv]n\b|\b(?:(?:pré)?nom|nombre|nome|imię|hei(?:ß|ss)|llamas?\b|зовут|имя)"
    r"|名字|姓名|名前|이름|성함|اسم|नाम"
)

# What comes before the code of an error, a coupon or an order, which is not personal.
BEFORE_A_CODE = re.compile(
    r"(?i)(?:\b(?:(?:fehler|fout|fel|fejl|feil|gutschein|rabatt|kortings)[ck]od?e?"
    r"|(?:code|c[oó]digo|codice) (?:d'|de |di )?(?:erreur|erro(?:re?)?|promo\w*|descuento|sconto)"
    r"|kod (?:błędu|rabatowy)|hata kodu|код (?:ошибки|помилки)|промокод|pedido|commande|ordine"
    r"|bestell(?:ung|ing|nummer)|zamówieni\w|заказа?)(?: (?:ist?|est?|[éè]|to|är|er|lautet))?:? "
    r"|(?:错误代?码|錯誤代?碼|优惠码|订单号|エラーコード|注文番号|오류 ?코드|주문 ?번호)"
    r"[是为は는]?:? ?)\Z"
)
