; What programs written for Irvine's 16-bit library expect from `include Irvine16.inc`.
; The routines are linked when they are used. Each keeps every register but its results.

        .model  small, stdcall
        .stack  200h
        .386

exit    equ     <.exit>

; Colours.
black           = 0
blue            = 1
green           = 2
cyan            = 3
red             = 4
magenta         = 5
brown           = 6
lightGray       = 7
gray            = 8
lightBlue       = 9
lightGreen      = 10
lightCyan       = 11
lightRed        = 12
lightMagenta    = 13
yellow          = 14
white           = 15
LIGHT_GRAY      = lightGray
LIGHT_BLUE      = lightBlue
LIGHT_GREEN     = lightGreen
LIGHT_CYAN      = lightCyan
LIGHT_RED       = lightRed
LIGHT_MAGENTA   = lightMagenta

; For INT 21h function 716Ch: the access in BX, the action in DX, and what was done in CX.
OPEN_ACCESS_READONLY    = 0
OPEN_ACCESS_WRITEONLY   = 1
OPEN_ACCESS_READWRITE   = 2
FILE_OPEN               = 01h
FILE_TRUNCATE           = 02h
FILE_CREATE             = 10h
ACTION_OPENED           = 1
ACTION_CREATED_OPENED   = 2
ACTION_REPLACED_OPENED  = 3

TimeRecord struct
hours   byte    ?
minutes byte    ?
seconds byte    ?
hhss    byte    ?                       ; hundredths
TimeRecord ends

; The console. Strings end with a zero.
Clrscr          proto
Crlf            proto
GetCommandTail  proto                   ; copies the arguments to DX; CF = 1 if there are none
GetMaxXY        proto                   ; DL = columns, DH = rows
Gotoxy          proto                   ; to column DL, row DH
ReadChar        proto                   ; into AL, without showing it
ReadString      proto                   ; into the CX bytes at DX; AX = its length
SetTextColor    proto                   ; AL = background * 16 + foreground
WaitMsg         proto
WriteChar       proto                   ; AL
WriteString     proto                   ; at DX

; Whole numbers, in EAX.
IsDigit         proto                   ; ZF = 1 if AL is one
ReadDec         proto                   ; CF = 1 if it is not valid
ReadHex         proto
ReadInt         proto                   ; OF = 1 if it is not valid
WriteBin        proto
WriteBinB       proto                   ; only its lowest BX bytes
WriteDec        proto
WriteHex        proto
WriteHexB       proto                   ; only its lowest BX bytes
WriteInt        proto

; Real numbers, in ST(0).
ReadFloat       proto
ShowFPUStack    proto
WriteFloat      proto

; Looking inside a program.
DumpMem         proto                   ; CX elements of BX bytes, from SI
DumpRegs        proto

; Time and chance.
Delay           proto                   ; for EAX milliseconds
GetMseconds     proto                   ; EAX = milliseconds since midnight
Random32        proto                   ; into EAX
Randomize       proto
RandomRange     proto                   ; EAX = a number below EAX

; Strings, with INVOKE.
Str_compare     proto   string1:ptr byte, string2:ptr byte
Str_copy        proto   source:ptr byte, target:ptr byte
Str_length      proto   string:ptr byte
Str_trim        proto   string:ptr byte, character:byte
Str_ucase       proto   string:ptr byte
