"""Secrets are masked in their ordinary spellings, on every way in, and other text is left alone."""

import shlex

import pytest

from brain._senses.secrets.mask import mask, mask_all, mask_words

RANDOM, LETTERS = "q7Zx4Kp9mWv2LtR8", "qzxhorsebattery"

# `§` is the secret. In these the spelling alone says so, whatever the value looks like.
CERTAIN = r"""
DB_PASSWORD=§
export GITHUB_TOKEN=§
export API_KEY="§"
PGPASSWORD=§ psql -h db
MYSQL_PWD=§ mysql
DB_PASS=§
DB_PASSWORD_PROD=§
DB_PASSWORD='$§'
DB_PASSWORD=ab&§
DB_PASSWORD=ab#§
DB_PASSWORD="two words §"
DB_PASSWORD='it'"'"'s§'
SECRET_KEY = 'django-insecure-#x!§'
SECRET_KEY_BASE=§
$env:API_KEY = "§"
ENV DB_PASSWORD §
docker run -e 'DB_PASSWORD=two §' app
POSTGRES_PASSWORD: §
db:⏎  password: §⏎  port: 1
  password: correct horse §
  password: |⏎    §
  client_secret: §
  api_key: §
- name: DB_PASSWORD⏎  value: §
[db]⏎password = §
spring.datasource.password=§
//registry.example.invalid/:_authToken=§
{"password": "§"}
{"password":"a\"§"}
{"clientSecret": "§", "a": 1}
{"name": "API_KEY", "value": "§"}
{'api_key': '§'}
curl -d "{\"password\":\"§\"}" x
"{\\\"accessToken\\\": \\\"§\\\"}"
<password>§</password>
<db:Password>two §</db:Password>
<add key="ApiKey" value="§"/>
<user password="§"/>
<key>password</key>⏎<string>§</string>
ALTER USER app WITH PASSWORD '§'
create role app with password '§';
CREATE USER a IDENTIFIED BY '§'
Server=db;User Id=sa;Pwd=§;
AccountName=a;AccountKey=§==;Suffix=b
machine h login a password §
machine h⏎  login a⏎  password §
os.environ['API_KEY'] = '§'
const apiKey: string = "§";
password := "§"
'password' => '§',
connect(user="a", password="§")
tool --password §
tool --password=§
tool --db-password '§'
tool --api-key §
tool --token §
tool --client-secret \⏎  §
keytool -storepass §
aws configure set aws_secret_access_key §
curl -u bob:§ x
curl -su bob:§ x
curl -ubob:§ x
curl --user 'bob:two §' x
curl https://example.invalid \⏎  -u bob:§
curl -d 'a|b' -u bob:§ x
curl -b 'sid=§' x
curl -d 'user=a&password=§' x
curl -u "bob":"§" x
echo § | docker login --password-stdin
SET PASSWORD FOR app = '§'
get(url, auth=("bob", "§"))
DB_PASSWORD=a\ §
http -a bob:§ x
mysql -u root \⏎  -p§ db
mysqldump -p'§' db
mariadb '-ptwo §'
mongosh -u app -p § shop
redis-cli -h db -a § ping
sshpass -p § ssh -p 22 h
docker login -u a -p § r
az login -p §
sqlcmd -U sa -P §
ldapsearch -w §
unzip -P § a.zip
7z x -p§ a.7z
htpasswd -bc file bob §
smbclient -U bob%§ //h/s
gh secret set NAME --body §
Authorization: Bearer §
curl -H 'Authorization: ApiKey §' x
{"Authorization": "Basic §"}
curl -H "X-Api-Key: §" x
curl -H 'PRIVATE-TOKEN: §' x
Cookie: sid=§; a=b
{"Cookie": "sid=§"}
postgres://app:§@db/x
postgres://app:ab/§@db/x
postgres://app:a@b§@db/x
redis://:§@db
https://me@example.invalid:§@h/x
https://h/x?access_token=§&a=1
key: |⏎    -----BEGIN PRIVATE KEY-----⏎    MIIEowIBAAKCAQEA§⏎    -----END PRIVATE KEY-----
"-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA§\n"
"""
# In these it has to look like one.
LIKELY = r"""
DB_PASS_PROD=§ make
SMTP_PASS_1=§
GH_PAT=§ npm test
API_KEYS=§
AWS_SECRET_ACCESS_KEY=/§Ab1Cd2Ef3 aws s3 ls
use this API key for staging: §
docker login --password-stdin <<< '§'
printf '%s' '§' | docker login --password-stdin
| DB_PASSWORD | § |
root:§@tcp(db:3306)/app
curl -H 'Authorization: §' x
git clone https://§@git.example.invalid/a.git
git clone https://§:x-oauth-basic@h/a.git
the password is §
the password for staging is §
password:⏎  §
const password = `§`
curl -u §: x
Authorization: Digest username="a", response="§"
Authorization: AWS4-HMAC-SHA256 SignedHeaders=host, Signature=§
my api key is §
log in with password § please
the token: §
STRIPE_KEY=§
https://h/x?key=§
https://h/x?a=1&sig=§
{"auth": "§"}
{ user: "a", pass: "§" }
define('DB_PASSWORD', '§');
db.setPassword("§")
requirepass §
openssl rsa -passin pass:§
anytool -u bob -p §
**Password:** `§`
"a\nghp_§§"
İİİ password=§
"""
ORDINARY = r"""
API_KEY=/run/secrets/api_key_2 make
env | grep DB_PASSWORD | sha256sum
TEST_PASS_RATE=0.95
| password | required |
mkdir -p build/out2 && cp -p a b
ssh -p 22 host
psql -U app -p 5432
mysql -u root -p shop -P3306
docker run -u 1000:1000 -p 8080:80 app
docker run --name mysql -p3306:3306 mysql
find /var/lib/mysql -print
curl -fsSL https://example.invalid | sort -u
curl -u "$USER:$TOKEN" x
git push -u origin fix/token-refresh2
docker login --password-stdin -u me
tool --password-file secrets.txt --no-password host
max_tokens: 100
password: string
  password: string;
  password: z.string().min(8),
  token: Optional[str] = None
login(user=user, password=password)
api_key = os.environ["API_KEY"]
  token: ${{ secrets.GITHUB_TOKEN }}
  id-token: write
API_KEY=<your key>
PASSWORD=
password:⏎  minLength: 12
echo "$TOKEN" | docker login --password-stdin
PWD=/srv/app OLDPWD=/srv
grep -n "password=" a.py "b.py"
--- PASS: TestLogin2Fails (0.00s)
PASS src/login2.test.ts
sort_key=created_at
primary_key=True
Reset the password for each user, then rotate the token.
fatal: password authentication failed for user "app"
Authorization: Bearer $TOKEN
Authorization header is missing
http://localhost:3000/@vite/client
ssh://git@example.invalid:22/a.git
postgres://app:${DB_PASSWORD}@db/x
src/auth/token.ts:12:5
"""


def cases(table):
    return [line.replace("⏎", "\n") for line in table.strip().splitlines()]


def test_secrets_are_masked_in_their_ordinary_spellings():
    texts = [each.replace("§", RANDOM) for each in cases(CERTAIN) + cases(LIKELY)]
    texts += [each.replace("§", LETTERS) for each in cases(CERTAIN)]
    texts.append(f"\x1b[1mpassword\x1b[0m: {RANDOM}")
    assert [text for text in texts if RANDOM[:6] in mask(text) or LETTERS[:6] in mask(text)] == []
    assert [text for text in texts if mask(mask(text)) != mask(text)] == []


def test_ordinary_text_is_left_alone():
    assert [mask(text) for text in cases(ORDINARY)] == cases(ORDINARY)


@pytest.mark.parametrize(
    "text",
    [
        "sshpass -p § ssh -p 22 host",
        '{"password": "§", "user": "a"}',
        "https://h/x?token=§&page=2",
        "DB_PASSWORD=§ make test && ls",
        "Server=db;Password=§;Database=shop",
        "postgres://app:§@db/x?owner=a@b",
    ],
)
def test_only_the_secret_goes(text):
    assert mask(text.replace("§", RANDOM)) == text.replace("§", "[masked]")


@pytest.mark.parametrize(
    "line",
    ["tool --password §", "env DB_PASSWORD=§ make", "mysql -p§ db", "curl -u bob:§ x"],
)
def test_arguments_are_masked_before_they_are_quoted(line):
    words = [word.replace("§", 'it\'s "a" b;c') for word in line.split()]
    assert mask_words(words) == line.replace("§", "[masked]").split()


def test_a_script_given_as_an_argument_keeps_its_other_words():
    words = shlex.split(f"sh -c 'PGPASSWORD={RANDOM} psql shop'")
    assert mask_words(words) == ["sh", "-c", "PGPASSWORD=[masked] psql shop"]


def test_a_fields_name_can_mark_its_value():
    given = {"env": {"DB_PASSWORD": LETTERS, "Authorization": f"Bearer {RANDOM}", "key": "name"}}
    assert RANDOM not in str(mask_all(given))
    assert mask_all(given)["env"] | {"Authorization": ""} == {
        "DB_PASSWORD": "[masked]",
        "Authorization": "",
        "key": "name",
    }
