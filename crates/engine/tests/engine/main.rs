mod agree;
mod fourth_cpu;
mod random_programs;
