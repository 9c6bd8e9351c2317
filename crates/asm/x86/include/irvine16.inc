; What programs written for Irvine's 16-bit library expect from `include Irvine16.inc`.
; The routines are linked when they are used. Each keeps every register but its results.

        .model  small, stdcall
        .stack  200h
        .386

exit    equ     <.exit>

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
