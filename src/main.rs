#![no_main]

workgate::entry_point!(workgate::cli::main);
