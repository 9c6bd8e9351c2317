# The source of compressed.o. GNU binutils made it:
#   as -EL --compress-debug-sections=zlib compressed.s -o compressed.o
        .globl  main
        .text
main:   li      $a0, 7
        li      $v0, 1
        syscall
        jr      $ra

# Its relocations count from the start of the section as it was before compression.
        .section .debug_ranges
        .rept   20
        .word   main, main + 20
        .endr
