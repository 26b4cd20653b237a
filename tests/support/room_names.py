"""Room names by what they should be read as. The labels are model-labelled."""

NAMES = {
    "living": """
    Camera de zi | Oturma Odası | Obývací pokoj + kk | Pokoj + kk | Obývačka | Dnevna soba | R. Tamu | Majlis
    DRAWING | Drawing cum Dining | مجلس رجال | الصالة | L I V I N G | Phòng khách | Nappali | GREAT RM | ΣΑΛΟΝΙ | 거실 | Вітальня
    Living Room | LIVINGROOM | living_room_5 | Lounge/Diner | Kitchen / Living / Dining | Living-Dining
    LR | Open Plan Kitchen Living | L/K/D | Family Rm. | Reception 2 | Livng Room | GREAT ROOM 18'x20'
    Studio | Wohnen/Essen/Kochen | WOHNEN / KOCHEN-1-1 | Wohn-/Esszimmer | Wohn- und Schlafraum | Wohnküche
    Wohnzimer | Wohnesszimmer | Séjour + cuisine | Sejour | Pièce de vie | Woonkamer | Salón-comedor
    Sala de estar | Sala | Soggiorno-pranzo | Soggiorno con angolo cottura | Sala de estar e jantar
    Vardagsrum | Stue/kjøkken | OH | Olohuone | Stofa | Pokój dzienny z aneksem | Студия-гостиная
    Кухня-гостиная | 客厅 | 客餐厅 | ＬＤＫ 12.5帖 | リビング・ダイニング | ﾘﾋﾞﾝｸﾞ | Stor stue
    Living (double height) | Estar/Jantar | Liv/Din | Большая комната | Duży pokój | Main Room
    """,
    "bedroom": """
    BR1 10'x12' | BR 3000 X 3600 | MBR | M.BED 12'-6" X 11'-0" | B E D R O O M 2 | M A S T E R  B E D | Maid's Rm
    Çocuk Odası | EBEVEYN YATAK ODASI | Ložnice | Spálňa | Otroška soba | Dormitor 2 | K. Tidur Utama
    غرفة نوم رئيسية | Qto 2 A=9,50m² | Hálószoba | ΥΠΝΟΔΩΜΑΤΙΟ | 침실 2 | اتاق خواب | Dormitori
    Bedroon | Chambr 2 | Rec. Ppal | Elternsuite
    Bedroom 2 | BED 1 | Bed2 | BR3 | B/R 2 | Master | Master Suite | M. Bedroom | MasterBedroom | Mstr Bdrm
    Bedroom with ensuite | Bedroom w/ bath | Bedroom 2 (ensuite) | Ensuite Bedroom | Guest Room
    Study/Bedroom | Anna's Bedroom | Attic Bedroom | Garden Bedroom | Flat 3 Bedroom 2 | 2nd Bedroom
    Bedrom | Bedrooom 3 | Beddroom | Kid's Room | Bedroom 1 12.5 m² | xref$0$Room - Bedroom | Bed Room-2
    Schlafen | 0.05 Eltern | Kind 2 | Kinderzimmer | Elternschlafzimmer | Gästezimmer | Gaestezimmer
    Schlafzimer | Gast/Büro | SZ | Chambre 2 | CH01 | Ch. parents | Chambre d'amis | Suite parentale
    Chambre avec dressing | Chambre Paul | Slaapkamer 1 | Hoofdslaapkamer | Dormitorio principal | Dorm. 2
    Habitación doble | Recámara | Camera da letto | Camera matrimoniale | Quarto 1 | Suíte master
    Sovrum 2 | Hovedsoverom | Soveværelse | MH2 | Makuuhuone | Sypialnia | Спальня 2 | Детская | 主卧
    次卧室二 | 主臥室 | 主寝室 | 子供部屋1 | Sovrum 3/kontor | Bedroom No. 2 | Double Bedroom
    PRIMARY | Primary Bedroom | Owner's Suite | Chambre du fond | Bedroom - Garden Level | Chambre jardin
    """,
    "bathroom": """
    Primary Bath | BATH - FOYER | T&B | T & B | A.TOILET | Ebeveyn Banyosu | Koupelna | Kúpeľňa | Kopalnica | Baie | KM/WC | حمام | SS.HH.
    Master Bath | Bed 2 Ensuite | Ensuite Bed 2 | En-Suite | ENS. | W.C. | W/C | Guest WC
    Bedroom 1 Bathroom | Bath (Bed 2) | Shared Bathroom | Common Toilet | Powder Rm | 1/2 Bath | Bathrom
    Hall Bath | TOIL. | Bath/Laundry | Bad | Gäste-WC | Elternbad | Kinderbad | Bad Eltern | DU/WC
    BAD / WC-1-1 | Whg 2 Bad | Salle de bain parents | SdB / WC | SdB01 | S.d.B. | Salle d’eau chambre 2
    Salle de bian | Badkamer | Baño dormitorio 2 | Cuarto de baño | Bagno padronale | Quarto de banho
    Banheiro suíte | I.S. | Badrum | Gæstetoilet | KPH | Łazienka | LAZIENKA | С/У | Санузел
    Ванная комната | 主卧卫生间 | 主卫 | 洗面脱衣室 | トイレ
    """,
    "kitchen": """
    KIT 8'x10' | Mutfak | Kuchyně | Kuhinja in jedilnica | Bucătărie | Dapur | المطبخ | Dirty Kitchen
    Kitchen | KIT. | Kitchen/Dining | Kitchen Diner | Kitchn | Kithcen | Flat 3 Kitchen | Room - Kitchen
    Küche | KUECHE | Kochen/Essen | Cuisine ouverte | Keuken | Cocina | Angolo cottura | Cozinha | Kök
    Kjøkken | K | Keittiö | Kuchnia | Кухня | 厨房 | キッチン | DK | kitchen_dining_3 | Communal Kitchen
    """,
    "balcony": """
    VER | VER. 13'9''X2'6'' | Baranda | Sit-out | 3'6" W I D E BALCONY | BA Balkon | BA / Balkon | Lodžie | Teras | شرفة
    Balcony off Living | Bedroom Balcony | Roof Terrace | Loggia | Balacony | Deck | Outdoor Living
    Balkon | Balkon Wohnen | Dachterrasse | Terrasse chambre 1 | Dakterras | Terraza | Varanda | Altan
    Parveke | Лоджия | 客厅阳台 | 生活阳台 | バルコニー | Garden Terrace
    """,
    "dining": """
    Dining | Dinning Room | DINNING HALL | Essen | Esszimmer | Salle à manger | Comedor | Sala de jantar | 餐厅
    """,
    "study": """
    Study | Home Office | Büro | Buero | Arbeitszimmer | Bureau | Despacho | Кабинет | 书房 | 書斎
    """,
    "hall": """
    Antre | Gece Holü | Předsíň | Hodnik | Selasar | ممر
    Foyer | Hallway | Entrance | Bedroom Corridor | Stair Hall | Corridoor | Flur-1-2 | Gard/Wifa
    Kellerflur | Schlafflur | Dégagement chambres | Overloop | Pasillo | Disimpegno | ET | Przedpokój
    Прихожая | 玄関
    """,
    "stair": """
    Stair | Stairs to Bedroom | Treppe | Kellertreppe | Treppenhaus | Cage d’escalier | Лестница | 階段
    """,
    "storage": """
    W.I.C. | Kiler | Šatna | Shramba | Debara | Gudang | مخزن
    Bedroom Closet | Bedroom 2 wardrobe | Closet Bedroom 2 | Master W.I.C. | Bed 1 WIR | Hall Closet
    Utility | Bathroom Cupboard | Kitchen Store | Cupboard under stairs | Under Stair Store | Garden Shed
    Walk-in | KELLERRAUM-2-1 | Keller 2 | Abstellraum | Flurschrank | Ankleide Eltern | Schlafzimmerschrank
    HWR | Dressing chambre 1 | Placard entrée | Chambre froide | Inloopkast | Vestidor | Cabina armadio
    Förråd | Quarto de arrumos | Гардеробная | 主卧衣帽间 | 納戸 | Speisekammer | Bedroom 2 - Walk In
    Master Walk-in | Bedroom 1 BIC | Bike Room
    """,
    "other": """
    Pooja | Wash Area | Covered Porch | 2 Car Garage | Á. Serv. | Technická místnost | Garasi
    Garage | Laundry | Technik | Galerie | Hobbyraum | Heizungskeller | Local technique | Garage à bateau
    Buanderie | Гараж | Sauna | Playroom | Sala de máquinas | Sala de juegos | Bedroom Alcove
    """,
    "room": """
    Oda 1 | B.ROOM | Pokoj | Izba | Soba Parket | Kamar 2 | غرفة
    Room | ROOM 3 | room_2 | ZIMMER-1-2 | Zi. 2 | Raum | Комната | Малая комната | Pokój 1 | 洋室(1)
    Værelse | Zimmer gross | Whg 3 Zimmer 2 | Kamer | Zimmer/Büro | Attic Room | Gartenzimmer
    Balkonzimmer
    """,
    "shaft": """
    shaft_8 | Kitchen Duct | Riser | Installationsschacht | Gaine | 管井
    """,
    "lift": """
    Lift | Elevator Shaft | Aufzug | Ascenseur | Лифт
    """,
    "void": """
    Void over Living | Open to Below | Stair Void | Luftraum Wohnen | Vide sur séjour | 客厅上空 | 吹抜
    """,
    "roof": """
    Roof | Garage Roof | Dach | Toiture
    """,
    "outside": """
    Flower Bed | Kitchen Garden | Garden | Garten | Jardin | Outside of building
    """,
    "shared": """
    Communal Stair | Common Corridor | Lift Lobby | Laubengang | Parties communes | Лифтовой холл
    """,
    "gross": """
    4.5-Zimmer-Wohnung, ca. | 4+KK - 2.NP | 2 BHK | PROPOSED 3 BEDROOM BUNGALOW | 3 BED 2 BATH | CASA 2 QUARTOS
    Flat 3 | Wohnung 2 | 2 Bed Flat | 3.5-Zimmer-Wohnung | Two Bedroom Apartment | GIA | Top 4 | Квартира 1
    """,
    None: """
    Rec. 1
    A101 | K12 | 4 |  | Space | NOT_DEFINED | Undefined | Xyzzy Room | Raumpolygone | Badroom | Boardroom
    Diving | Bedrock | River Bed | Master Plan | CH 2400 | CH=2.50 | CH 2.40 | Inspection Chamber | Storey 1
    Conference 1 | Loft | Zimmer Garten | Bedroom Garden | Roof Room | Balcony Room | Terrace Bedroom
    Bedroom Window | Power | Bonus Room | Sala de xadrez | Guest Xyzzy | Bed Size | Stare | Restore
    Marshall | Embed | 多功能室 | Door | Cellar Bedroom | Bedroom below
    SCALE | Scala 1:100 | DRG.No. | DRAWING NO. | FRONT ELEV A | Plot No. | Escala | Assunto | Conductor
    S/ROOM | BAD ROOM
    """,
}

CASES = [
    (name.strip(), use)
    for use, text in NAMES.items()
    for line in text.strip().splitlines()
    for name in line.split("|")
]
