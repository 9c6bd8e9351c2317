# Many small routines, with frames, and variables reached by name.
        .data
seed:   .word   1
total:  .word   0
        .text
work:   addi    $sp, $sp, -8
        sw      $ra, 0($sp)
        sw      $s0, 4($sp)
        li      $s0, 5000
next:   jal     random
        move    $a0, $v0
        jal     limit
        move    $a0, $v0
        jal     add_on
        addi    $s0, $s0, -1
        bnez    $s0, next
        lw      $v0, total
        lw      $ra, 0($sp)
        lw      $s0, 4($sp)
        addi    $sp, $sp, 8
        jr      $ra
random: lw      $v0, seed
        li      $t0, 1103515245
        mult    $v0, $t0
        mflo    $v0
        addiu   $v0, $v0, 12345
        sw      $v0, seed
        jr      $ra
limit:  li      $t0, 100
        divu    $a0, $t0
        mfhi    $v0
        jr      $ra
add_on: lw      $t0, total
        addu    $t0, $t0, $a0
        sw      $t0, total
        jr      $ra
