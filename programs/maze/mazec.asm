; The main program. It loads a maze, finds its decision points, and hands over to the keys.
;
;   mazec           plays MAZE.DTA
;   mazec FILE      plays that maze
;   mazec test      shows _TestGeometry's shapes
;   mazec race      solves RACE.DTA in 3D with no delay, as the test of speed does

        .186
        include maze.def

        extrn   _ShowMaze:far, _MazeManual:far, _TestGeometry:far, _FXIT:far

COLUMNS         equ 80
ROWS            equ MAZESIZE / COLUMNS
LONGEST_FILE    equ 8000
COMMAND_TAIL    equ 80h                 ; in the PSP: a length, and then the text
CR              equ 13
LF              equ 10
CTRL_Z          equ 26                  ; old editors end a file with it

sseg    segment stack
        dw      1024 dup (?)
sseg    ends

cseg    segment public
        assume  cs:cseg, ds:cseg

        extrn   _MAZE:byte, _POS:word, mazedelay:byte, VidMode:byte
        extrn   AutoSolve:near, dspmsg:near, dspout:near, binasc:near, dosxit:near

TestWord    db  'test', 0
RaceWord    db  'race', 0
UsualMaze   db  'MAZE.DTA', 0
RaceMaze    db  'RACE.DTA', 0
MazeName    dw  ?                       ; the offset of the name of the file being loaded

CannotRead  db  ': cannot read this file$'
TooLarge    db  ': this file is too large to be a maze$'
NoStart     db  ': there is no S, for the start$'
NoGoal      db  ': there is no E, for the end$'
TooFewRows  db  'the file ends too soon$'
TooManyRows db  'there are too many rows$'
ShortRow    db  'this row is too short$'
LongRow     db  'this row is too long$'
OddLetter   db  'this is a tab, or some other character that is not plain ASCII$'
OpenEdge    db  'the outer wall has a gap$'
TwoStarts   db  'this is a second S$'
RowLabel    db  ', row $'
ColumnLabel db  ', column $'
Colon       db  ': $'
MazeRules   db  CR, LF, 'A maze is 23 rows of 80 characters, with # all round the edge.', CR, LF
            db  'Inside, # is a wall, a space is a hallway, S is the start and E is the end.'
            db  CR, LF, '$'
Digits      db  7 dup (?)

Argument    db  128 dup (?)
FileText    db  LONGEST_FILE + 1 dup (?)
FileEnd     dw  ?                       ; the offset just past the file's text

Main    proc    near
        push    cs
        pop     ds
        call    ReadArgument
        push    cs
        pop     es
        mov     si, offset TestWord
        call    ArgumentIs
        je      show_shapes
        mov     si, offset RaceWord
        call    ArgumentIs
        je      race

        mov     dx, offset Argument
        cmp     Argument, 0
        jne     play_maze
        mov     dx, offset UsualMaze
play_maze:
        call    LoadMaze
        call    _ShowMaze
        call    _MazeManual
        jmp     finish
show_shapes:
        call    _TestGeometry
        jmp     finish
race:
        mov     dx, offset RaceMaze
        call    LoadMaze
        mov     mazedelay, 0
        mov     VidMode, GRMODE
        call    BlankGraphics
RaceStarts::                            ; the tests of the routines start from here too
        mov     al, NORTH
        call    AutoSolve
        TMODE
finish:
        call    _FXIT
Main    endp

; Out: ES = the graphics screen, which is black
BlankGraphics proc near
        GMODE
        ret
BlankGraphics endp

; Copies the command tail to Argument, without the spaces round it and with a zero after it.
; In: ES = the PSP
ReadArgument proc near
        mov     si, COMMAND_TAIL
        mov     cl, es:[si]
        mov     ch, 0
        mov     di, 0
        mov     bx, 0                   ; BX = the length up to the last letter
        jcxz    argument_read
copy_letter:
        inc     si
        mov     al, es:[si]
        mov     Argument[di], al
        cmp     al, ' '
        ja      keep_letter
        test    di, di
        jz      letter_copied
        inc     di
        jmp     letter_copied
keep_letter:
        inc     di
        mov     bx, di
letter_copied:
        loop    copy_letter
argument_read:
        mov     Argument[bx], 0
        ret
ReadArgument endp

; In:  SI = a word in lower case, with a zero after it
; Out: the zero flag is set if Argument is that word, in either case
ArgumentIs proc near
        mov     bx, 0
compare_letter:
        mov     al, Argument[bx]
        cmp     byte ptr [bx + si], 0
        je      word_ended
        or      al, 'a' - 'A'
        cmp     al, [bx + si]
        jne     compared
        inc     bx
        jmp     compare_letter
word_ended:
        test    al, al
compared:
        ret
ArgumentIs endp

; Fills _MAZE and _POS from a file, or else says what is wrong with it and ends the program.
; In: DX = the file's name, ES = DS
LoadMaze proc   near
        mov     MazeName, dx
        call    ReadMazeFile
        call    ParseMaze
        mov     dx, offset NoStart
        cmp     _POS, 0
        je      RefuseFile
        mov     di, offset _MAZE
        mov     cx, MAZESIZE
        mov     al, ENDPOS
        cld
        repne   scasb
        mov     dx, offset NoGoal
        jne     RefuseFile
        call    FindDecisions
        ret
LoadMaze endp

; In: DX = the file's name
ReadMazeFile proc near
        mov     ax, 3D00h               ; opens it for reading
        int     21h
        jc      unreadable
        mov     bx, ax
        mov     ah, 3Fh                 ; reads a byte more than may be there
        mov     cx, LONGEST_FILE + 1
        mov     dx, offset FileText
        int     21h
        jc      unreadable
        add     dx, ax
        mov     FileEnd, dx
        mov     dx, offset TooLarge
        cmp     ax, LONGEST_FILE
        ja      RefuseFile
        mov     ah, 3Eh                 ; closes it
        int     21h
        ret
unreadable:
        mov     dx, offset CannotRead
        jmp     RefuseFile
ReadMazeFile endp

; Ends the program with a complaint.
; In: DX = the complaint
RefuseFile proc near
        call    PrintMazeName
complain::
        call    dspmsg
        mov     dx, offset MazeRules
        call    dspmsg
        mov     al, 1
        call    dosxit
RefuseFile endp

; Ends the program with a complaint about one place in the file.
; In: DX = the complaint, CH = the row, CL = the column
RefusePlace proc near
        push    dx
        call    PrintMazeName
        mov     dx, offset RowLabel
        mov     al, ch
        call    PrintCount
        mov     dx, offset ColumnLabel
        mov     al, cl
        call    PrintCount
        mov     dx, offset Colon
        call    dspmsg
        pop     dx
        jmp     complain
RefusePlace endp

PrintMazeName proc near
        pusha
        mov     si, MazeName
print_letter:
        mov     dl, [si]
        test    dl, dl
        jz      name_printed
        call    dspout
        inc     si
        jmp     print_letter
name_printed:
        popa
        ret
PrintMazeName endp

; Prints the text at DX, and then the number in AL.
PrintCount proc near
        pusha
        call    dspmsg
        mov     ah, 0
        mov     bx, offset Digits
        call    binasc
        mov     dx, bx
        call    dspmsg
        popa
        ret
PrintCount endp

; Turns FileText into _MAZE and _POS. SI is the place in the text, and DI in the maze.
; CH and CL are the row and column, counted from 1 as an editor does.
ParseMaze proc  near
        mov     si, offset FileText
        call    SkipByteOrderMark
        mov     _POS, 0
        mov     di, 0
        mov     ch, 1
parse_row:
        mov     cl, 1
parse_cell:
        call    NextLetter
        call    CellForLetter
        mov     _MAZE[di], al
        inc     di
        inc     cl
        cmp     cl, COLUMNS
        jbe     parse_cell
finish_row:
        call    NextLetter
        cmp     al, LF
        je      row_parsed
        cmp     al, CTRL_Z
        je      row_parsed
        cmp     al, ' '
        jbe     finish_row
        mov     dx, offset LongRow
        jmp     RefusePlace
row_parsed:
        inc     ch
        cmp     ch, ROWS
        jbe     parse_row

        mov     cl, 1
finish_file:
        call    NextLetter
        cmp     al, CTRL_Z
        je      maze_parsed
        cmp     al, ' '
        jbe     finish_file
        mov     dx, offset TooManyRows
        jmp     RefusePlace
maze_parsed:
        ret
ParseMaze endp

; Some editors start a file with two or three bytes that are not ASCII, to name its encoding.
SkipByteOrderMark proc near
        mov     cx, 3
skip_mark:
        cmp     byte ptr [si], 0BBh     ; the least of those bytes
        jb      mark_skipped
        inc     si
        loop    skip_mark
mark_skipped:
        ret
SkipByteOrderMark endp

; Takes the next character of the file, from SI.
; Out: AL = the character; LF for any kind of line end; CTRL_Z at the end of the file
NextLetter proc near
        call    NextByte
        cmp     al, CR
        jne     letter_taken
        push    si
        call    NextByte
        cmp     al, LF
        pop     ax
        je      line_ended
        mov     si, ax                  ; a CR by itself: what followed is the next row's
line_ended:
        mov     al, LF
letter_taken:
        ret
NextLetter endp

NextByte proc   near
        mov     al, CTRL_Z
        cmp     si, FileEnd
        jae     byte_taken
        mov     al, [si]
        inc     si
        test    al, al
        jz      NextByte                ; UTF-16 puts a zero beside each ASCII character
byte_taken:
        ret
NextByte endp

; In:  AL = a character, for cell DI at row CH and column CL
; Out: AL = what the cell holds
CellForLetter proc near
        cmp     al, '#'
        jne     not_a_wall
        mov     al, WALL
        ret
not_a_wall:
        mov     dx, offset TooFewRows
        cmp     al, CTRL_Z
        je      bad_letter
        mov     dx, offset ShortRow
        cmp     al, LF
        je      bad_letter
        mov     dx, offset OddLetter
        cmp     al, ' '
        jb      bad_letter
        cmp     al, '~'
        ja      bad_letter
        mov     dx, offset OpenEdge
        irp     edge, <<ch, 1>, <ch, ROWS>, <cl, 1>, <cl, COLUMNS>>
        cmp     edge
        je      bad_letter
        endm

        cmp     al, 'E'
        jne     not_the_goal
        mov     al, ENDPOS
        ret
not_the_goal:
        cmp     al, 'S'
        jne     hallway
        mov     dx, offset TwoStarts
        cmp     _POS, 0
        jne     bad_letter
        mov     _POS, di
hallway:
        mov     al, HALL
        ret
bad_letter:
        jmp     RefusePlace
CellForLetter endp

; Makes a decision point of each hallway cell that has at most one wall beside it.
FindDecisions proc near
        mov     si, 0
examine_cell:
        cmp     _MAZE[si], HALL
        jne     cell_examined
        mov     al, 0
        irp     side, <-COLUMNS, 1, COLUMNS, -1>
        cmp     _MAZE[si + side], WALL + 1
        adc     al, 0                   ; only a wall is less, and so sets the carry
        endm
        cmp     al, 1
        ja      cell_examined
        mov     _MAZE[si], DECPOS
cell_examined:
        inc     si
        cmp     si, MAZESIZE
        jb      examine_cell
        ret
FindDecisions endp

cseg    ends
        end     Main
