# A string copied backwards and counted, a byte at a time.
        .data
text:   .asciiz "the quick brown fox jumps over it"
copy:   .space  40
        .text
work:   li      $t5, 500
        li      $v0, 0
again:  la      $t0, text
measure:
        lb      $t1, 0($t0)
        addi    $t0, $t0, 1
        bnez    $t1, measure
        la      $t2, copy
        la      $t3, text
        addi    $t0, $t0, -1
reverse:
        addi    $t0, $t0, -1
        lb      $t1, 0($t0)
        sb      $t1, 0($t2)
        addi    $t2, $t2, 1
        blt     $t1, 97, skip
        addu    $v0, $v0, $t1
skip:   bgt     $t0, $t3, reverse
        addi    $t5, $t5, -1
        bnez    $t5, again
        jr      $ra
