# An interpreter for a tiny language, which dispatches through a table.
        .data
table:  .word   plus, double, flip, minus, done
script: .byte   0, 1, 2, 0, 3, 1, 1, 0, 2, 3, 0, 1, 3, 4
        .text
work:   li      $t3, 2000
        li      $v0, 0
restart:
        la      $t0, script
fetch:  lbu     $t1, 0($t0)
        addiu   $t0, $t0, 1
        sll     $t1, $t1, 2
        lw      $t1, table($t1)
        jr      $t1
plus:   addu    $v0, $v0, $t3
        j       fetch
double: sll     $t2, $v0, 2
        addu    $v0, $v0, $t2
        j       fetch
flip:   xori    $v0, $v0, 0x5a5a
        j       fetch
minus:  addiu   $v0, $v0, -7
        j       fetch
done:   addi    $t3, $t3, -1
        bnez    $t3, restart
        jr      $ra
