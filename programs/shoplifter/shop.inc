; ShopLifter's constants and structures. Every module includes this.
;
; All routines are near, expect DS = CS and a clear direction flag, and leave each 16-bit register
; as they found it, unless they answer in it. The top halves of the 32-bit registers are scratch.

        .386

; ---- The screen

VidGrSeg        equ     0A000h
ScreenWidth     equ     320
ScreenHeight    equ     200
FrameRate       equ     30

; Each row of the double buffer has a hidden margin, one tile wide, between it and the next.
; What hangs over either edge of the screen lands there, so nothing needs clipping. The price is
; that only 192 rows fit in a segment. Pixel (x, y) is at Origin + y * Pitch + x.
TileSize        equ     20
Pitch           equ     ScreenWidth + TileSize
Origin          equ     TileSize
BufferRows      equ     192
BufferBytes     equ     Origin + BufferRows * Pitch

; Colours 0 to 63 are the scenery's, which SetLighting can dim. These ones never change.
Black           equ     0
Ink             equ     65
Navy            equ     66
Slate           equ     67
Steel           equ     68
Grey            equ     69
White           equ     71
Red             equ     73
Orange          equ     75
Yellow          equ     77
Green           equ     79
Cyan            equ     83
Purple          equ     85
Magenta         equ     87
SceneryColours  equ     64
Transparency    equ     166
FullLight       equ     0FFFh           ; for SetLighting
DimLight        equ     086Bh

HeartSign       equ     3               ; characters of the font
StarSign        equ     4
DotSign         equ     7

; ---- Pictures. Each pixel has a mask byte, MaskOffset further on: FFh if it shows, or else 0.

MaskOffset      equ     8000h
NumTiles        equ     80
TileBytes       equ     TileSize * TileSize
NumChars        equ     36
CharHeight      equ     28              ; a character is as wide as a tile
CharBytes       equ     TileSize * CharHeight
FeetRow         equ     22              ; the row of a character that stands at its position
TitleWidth      equ     240
TitleHeight     equ     32

; Characters come in pairs, which take turns to make a walk.
ThiefImages     equ     0               ; facing right, left, up and down
RivalImages     equ     8
EnemyImages     equ     16              ; for each kind, facing right and left

BMPTYPE struc
BFType          dw      ?               ; the letters B and M
BFSize          dd      ?
BFReserved1     dw      ?
BFReserved2     dw      ?
BFOffBits       dd      ?               ; where in the file the pixels start
BISize          dd      ?               ; from here to the palette
BIWidth         dd      ?
BIHeight        dd      ?
BIPlanes        dw      ?
BIBitCount      dw      ?
BICompression   dd      ?
BMPTYPE ends

; ---- Levels. A cell holds a character, and its tile's number is that minus FirstTile.

NumLevels       equ     6
MallScene       equ     NumLevels       ; two more files are only scenery
BeachScene      equ     NumLevels + 1
LevelColumns    equ     60              ; column 0 is each line's line feed, and is never seen
LevelRows       equ     8
LevelCells      equ     LevelColumns * LevelRows
WallRows        equ     3               ; the rest are floor
FloorTop        equ     WallRows * TileSize
FloorBottom     equ     LevelRows * TileSize
MaxLevelLen     equ     LevelColumns * TileSize
ScrollMin       equ     TileSize
ScrollMax       equ     MaxLevelLen - ScreenWidth
SizeLevelFile   equ     2 + 2 * LevelCells

FirstTile       equ     '!'
Blank           equ     '.'
Pointer         equ     '/'
StartMark       equ     '@'
ExitMat         equ     'E'
Cash            equ     '%'             ; the items run from here to Clock
Shirt           equ     '&'
Box             equ     "'"
Hat             equ     '('
Coat            equ     ')'
Wallet          equ     '*'
Necklace        equ     '+'
Heart           equ     ','
Clock           equ     '-'

LevelType struc
BkgTile         db      ?
FloorTile       db      ?
BkgData         db      LevelCells dup (?)      ; on the floor, anything but Blank is in the way
Items           db      LevelCells dup (?)
LevelType ends

ShopType struc
Difficulty      db      ?
Seconds         db      ?               ; until it closes
Tune            db      ?
Kinds           db      4 dup (?)       ; each new enemy is one of these
ShopType ends

; ---- People. A position is the middle of the feet, in pixels from the level's top left.

NoMove          equ     0               ; the bits of PlayerAction
MoveUp          equ     1
MoveDown        equ     2
MoveLeft        equ     4
MoveRight       equ     8
Pickup          equ     16
Dash            equ     32

StrideX         equ     3
StrideY         equ     2
Reach           equ     10              ; an enemy this near, both across and down, catches you
MaxLives        equ     5
ShieldFrames    equ     2 * FrameRate
DashFrames      equ     10
DashCycle       equ     55              ; frames from one dash to the next

PlayerType struc
PlayerNum       db      0
PositionX       dw      0
PositionY       dw      0
Items           db      0               ; how many have been taken
Score           dw      0               ; in dollars
Lives           db      0
ImageUp         db      ThiefImages + 4
ImageDown       db      ThiefImages + 6
ImageLeft       db      ThiefImages + 2
ImageRight      db      ThiefImages
CurrentImage    db      ThiefImages
PlayerType ends

Granny          equ     0               ; kinds of enemy
Skater          equ     1
Guard           equ     2
Drone           equ     3
Dog             equ     4

MaxEnemies      equ     12
EnemyRange      equ     200             ; one further than this from the screen's middle has left
NewEnemyConst   equ     500
RandConstOne    equ     55821
RandConstTwo    equ     1

EnemyType struc
Active          db      0
Kind            db      0
Position        dw      0
PositionY       dw      0
Speed           db      0               ; pixels to a frame
Direction       db      0               ; 1 for right, -1 for left
Sidestep        db      0               ; 1 for down, -1 for up: its way round things
ImageRight      db      0
ImageLeft       db      0
                db      0               ; keeps the next one's words aligned
EnemyType ends

Playing         equ     0               ; values of GameOver, from the worst end to the best
GaveUp          equ     1
Busted          equ     2
StillInside     equ     3               ; the shop closed, or the other player's game ended
Escaped         equ     4

; ---- Menus and keys

GameOnePlyr     equ     0               ; values of MenuChoice
GameTwoPlyr     equ     1
GameOptions     equ     2
GameHelp        equ     3
GameQuit        equ     4
NoButton        equ     -1

ButtonType struc
Middle          dw      ?
Top             dw      ?
Caption         dw      ?
Hint            dw      ?
ButtonType ends

BS              equ     8
LF              equ     10
CR              equ     13
UpKey           equ     1               ; what GetKey gives for the arrows
DownKey         equ     2

; ---- Sound. Each of these is a value of AX for PlayIt.

TitleTune       equ     0000h
SneakTune       equ     0001h
FunkTune        equ     0002h
ChaseTune       equ     0003h
AlohaTune       equ     0004h
NumTunes        equ     5
PickSound       equ     0100h
CaughtSound     equ     0101h
RollingSound    equ     0102h
FlybySound      equ     0103h
AlarmSound      equ     0104h
ChimeSound      equ     0105h
NumSounds       equ     6
SoundBytes      equ     8192            ; the most that an effect may have
MusicBytes      equ     24000

; ---- Packets

HELLO           equ     1
UPDATE          equ     2
GOODBYE         equ     3
CHATMES         equ     4
ChatLength      equ     20

GenericMsg struc
MsgType         db      ?
PlayerNum       db      63
GenericMsg ends

HelloMsg struc
MsgType         db      HELLO
PlayerNum       db      63
Level           db      0               ; what the sender would like to play
Difficulty      db      0
HelloMsg ends

UpdateMsg struc
MsgType         db      UPDATE
PlayerNum       db      63
Money           dw      0
PositionX       dw      0
PositionY       dw      0
Image           db      0
UpdateMsg ends

GoodByeMsg struc
MsgType         db      GOODBYE
PlayerNum       db      63
Won             db      0               ; the sender's GameOver
Money           dw      0
GoodByeMsg ends

ChatMsg struc
MsgType         db      CHATMES
PlayerNum       db      63
ChatStr         db      ChatLength dup (0)      ; padded with zeros
ChatMsg ends

        include names.inc
