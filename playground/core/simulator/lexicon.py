"""The little that the Simulator knows of the world. Words outside it still match by their spelling."""

# A line is a group of related words. After "=" come a word's Japanese forms.
SUBJECTS = """
weather=天気,天候 forecast=予報 temperature=気温 rain=雨 sunny=晴 snow=雪 umbrella=傘 hot=暑 cold=寒
time=時刻,何時,時間 clock=時計 timezone=タイムゾーン,時差
date=日付,何日,曜日 day=日間,日数
order=注文,オーダー,発注 purchase=購入 buy bought
ship=配送,発送 shipment delivery=配達 track=追跡 package=荷物 parcel
refund=返金,返品,払い戻 reimburse
customer=顧客,客様 client=取引先 user=ユーザー,ユーザ,利用者 account=アカウント,口座 member=会員 profile
employee=社員,従業員 staff
meeting=会議,ミーティング,打ち合わせ,打合せ event=イベント,予定 appointment=面談 calendar=カレンダー agenda
free=空き,空き時間,空いて slot=枠 available availability
book=予約 reserve reservation schedule=スケジュール
search=検索,探 lookup google research browse
web=ウェブ,ネット internet online
document=文書,資料,ドキュメント doc documentation article=記事 manual=マニュアル faq knowledge=ナレッジ kb
calculate=計算 calculator calc compute evaluate math arithmetic expression=数式
sum=合計,足し,足す,たす plus add=追加 addition
subtract=引く,引い,引き算 minus difference
multiply=掛け,かけ multiplication
product=商品,製品 item catalog
divide=割る,割っ,割り quotient
email=メール mail inbox
message=メッセージ sms slack=スラック notify=通知 notification
translate=翻訳,訳 translation
convert=変換,換算,両替 conversion exchange=為替 currency=通貨 rate=レート fx
stock=株価,株,在庫 share ticker inventory
price=価格,値段,料金 cost quote worth
flight=フライト,航空券,飛行機,便 fly plane airline
hotel=ホテル,宿 accommodation stay=宿泊
restaurant=レストラン,飲食店,店 eat dinner lunch cuisine
route=経路,ルート,行き方 direction navigate distance=距離
news=ニュース headline
remind=リマインド reminder=リマインダー
alarm=アラーム timer=タイマー
task=タスク todo
ticket=チケット issue=課題 bug=バグ,不具合
file=ファイル folder=フォルダ directory
database=データベース sql db
code=コード python script=スクリプト
music=音楽 song=曲 play=再生 playlist
light=照明,電気,ライト lamp brightness=明るさ dim
thermostat=エアコン heating
invoice=請求書 bill=請求 payment=支払 pay transfer=送金,振込 balance=残高
image=画像 picture=絵 photo=写真 draw
recipe=レシピ cook=料理
latitude=緯度 lat
longitude=経度 lon lng
summarize=要約 summary summarise
people=人,名 guest person party passenger attendee=参加者 participant seat adult
duration=所要時間 minute=分 hour length
"""
# These tell tools with one subject apart, but name no subject themselves.
READING_VERBS = """
get=取得,教え,確認,調べ fetch retrieve check read=読 show=表示,見せ tell give look describe
list=一覧,リスト all=全部
find=見つけ locate
"""
CHANGING_VERBS = """
create=作成,作っ,登録,入れ new make open insert place generate
update=更新,変更 change edit modify rename move reschedule
set=設定 turn=つけ switch adjust control
delete=削除,消し remove erase clear
cancel=キャンセル,取り消,取消,中止 abort
send=送信,送 post
write=書 save=保存
run=実行 execute exec
"""
# Translations only: for enum values and the keys of results.
VALUES = """
celsius=摂氏 fahrenheit=華氏 high=高 medium=中 low=低 urgent=緊急,至急 priority=優先度
status=状態,状況,ステータス humidity=湿度 wind=風 condition=空模様 name=名前 city=都市 total=総額
amount=金額 result=結果 title=件名,タイトル start=開始 end=終了 unit=単位 quantity=数量,個
kitchen=キッチン,台所 bedroom=寝室 living=リビング room=部屋,会議室 economy=エコノミー
business=ビジネス small=小 large=大 pending=保留 age=年齢,歳 address=住所 location=場所
"""
STOPWORDS = frozenset(
    """
    a about after again also am an and any anything are as at be been before both but by called can could
    current currently d did do does doing don each else for from going good had has have he hello help her
    here hey hi him his how i if in info information instead into is it its just kindly know latest let like
    ll m many may me might more much must my named need next no not now of off ok okay on one onto or our out
    outside over per please re right s same say saying she should so some t than thank thanks that the their
    them then there these they this those titled to too tool up us use using ve via want was we were what
    whats when where whether which who why will with would yes you your given specific specified return
    returns function detail details compare between
    今 現在 何 私 僕 様 願 下 知 方 件 情報 指定 返 最新 場合 内容 両方 比較
    """.split()  # noqa: SIM905
)

# Name, Japanese name, time zone, latitude, longitude.
CITIES = """
Tokyo,東京,Asia/Tokyo,35.68,139.69 Osaka,大阪,Asia/Tokyo,34.69,135.5
Kyoto,京都,Asia/Tokyo,35.01,135.77 Sapporo,札幌,Asia/Tokyo,43.06,141.35
Fukuoka,福岡,Asia/Tokyo,33.59,130.4 Nagoya,名古屋,Asia/Tokyo,35.18,136.91
Yokohama,横浜,Asia/Tokyo,35.44,139.64 Seoul,ソウル,Asia/Seoul,37.57,126.98
Beijing,北京,Asia/Shanghai,39.9,116.41 Shanghai,上海,Asia/Shanghai,31.23,121.47
Taipei,台北,Asia/Taipei,25.03,121.57 Dubai,ドバイ,Asia/Dubai,25.2,55.27
Hong_Kong,香港,Asia/Hong_Kong,22.32,114.17 Singapore,シンガポール,Asia/Singapore,1.35,103.82
Bangkok,バンコク,Asia/Bangkok,13.76,100.5 Delhi,デリー,Asia/Kolkata,28.61,77.21
Rome,ローマ,Europe/Rome,41.9,12.5 Mumbai,ムンバイ,Asia/Kolkata,19.08,72.88
Sydney,シドニー,Australia/Sydney,-33.87,151.21 London,ロンドン,Europe/London,51.51,-0.13
Paris,パリ,Europe/Paris,48.86,2.35 Cairo,カイロ,Africa/Cairo,30.04,31.24
Berlin,ベルリン,Europe/Berlin,52.52,13.41 Madrid,マドリード,Europe/Madrid,40.42,-3.7
New_York,ニューヨーク,America/New_York,40.71,-74.01 Boston,ボストン,America/New_York,42.36,-71.06
Chicago,シカゴ,America/Chicago,41.88,-87.63 Toronto,トロント,America/Toronto,43.65,-79.38
San_Francisco,サンフランシスコ,America/Los_Angeles,37.77,-122.42
Seattle,シアトル,America/Los_Angeles,47.61,-122.33
Los_Angeles,ロサンゼルス,America/Los_Angeles,34.05,-118.24
São_Paulo,サンパウロ,America/Sao_Paulo,-23.55,-46.63
"""
REGIONS = (
    "Japan|France|Germany|Italy|Spain|Portugal|England|China|Korea|India|Canada|Mexico|Brazil|Colombia|Peru|"
    "Australia|Norway|Sweden|Egypt|Kenya|USA|Texas|California|Oregon|Florida|Illinois"
)
CURRENCIES = """
USD=dollars,dollar,$,米ドル,ドル EUR=euros,euro,€,ユーロ JPY=yen,¥,日本円,円 GBP=pounds,£,ポンド
CNY=yuan,人民元 KRW=ウォン CHF=francs INR=rupees AUD=豪ドル CAD=カナダドル BTC=bitcoin
"""
LANGUAGES = """
en=English,英語 ja=Japanese,日本語 fr=French,フランス語 de=German,ドイツ語 es=Spanish,スペイン語
it=Italian,イタリア語 zh=Chinese,中国語 ko=Korean,韓国語 pt=Portuguese,ポルトガル語 ru=Russian,ロシア語
"""
TICKERS = """
AAPL=Apple,アップル MSFT=Microsoft,マイクロソフト GOOGL=Google,グーグル AMZN=Amazon,アマゾン TSLA=Tesla,テスラ
NVDA=Nvidia,エヌビディア TM=Toyota,トヨタ SONY=Sony,ソニー
"""


def entries(table: str) -> dict[str, list[str]]:
    """Each word of a table with its other forms."""
    parts = (entry.partition("=") for entry in table.split())
    return {word: forms.split(",") if forms else [] for word, _sign, forms in parts}


def codes(table: str) -> dict[str, str]:
    """The code for each form, in lower case, of a table's entries."""
    return {form.lower(): code for code, forms in entries(table).items() for form in (code, *forms)}
