; The names that NetLib uses when a program has no public ones of its own.

        public  grp_name, my_name

cseg    segment public 'CODE'
grp_name db     'ECE291LibTest$$$'
my_name db      'ECE291Tester00$$'      ; NetInit puts the player's number in the two digits
cseg    ends
        end
