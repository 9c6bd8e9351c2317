; What each module offers to the others. EXTERNDEF is PUBLIC where a name is defined, and EXTRN
; everywhere else.

TileSeg segment use16 public 'DATA'
        externdef TileArray:byte
TileSeg ends
ImageSeg segment use16 public 'DATA'
        externdef CharacterArray:byte, TitleImage:byte
ImageSeg ends
DoubleBTempSeg segment use16 public 'DATA'
        externdef DoubleBuffer:byte
DoubleBTempSeg ends
FileSeg segment use16 public 'DATA'
        externdef TempBuf:byte, MidiBuffer:byte
FileSeg ends
SoundSeg segment use16 public 'DATA'
        externdef SoundBank:byte, DmaArea:byte
SoundSeg ends

cseg    segment use16 public 'CODE'
; main.asm
        externdef ReadFile:near, RejectFile:near
; pictures.asm
        externdef LoadTiles:near, LoadCharacters:near, LoadTitle:near, SetLighting:near
        externdef IsOpaque:byte
; draw.asm
        externdef DumpBuffer:near, InitBuffer:near, PixelOffset:near, FillBox:near, DrawPanel:near
        externdef DrawTile:near, DrawTileTrans:near, DrawCharacter:near, DrawTitle:near
; text.asm
        externdef LoadFont:near, PrintString:near, PrintCentred:near, PrintLabel:near
        externdef Format:near
; level.asm
        externdef LoadLevel:near, DrawBackground:near, DrawLevelTiles:near, DrawPerson:near
        externdef CellAt:near, IsSolid:near, IsBlocked:near, FindItem:near, SumLoot:near
        externdef CurrentLevel:LevelType, CurrentPosition:word, ItemValues:word
; input.asm
        externdef KbdInstall:near, KbdUninstall:near, MouseInstall:near, MouseUninstall:near
        externdef GetKey:near, ForgetInput:near
        externdef PlayerAction:byte, ExitFlag:byte, MouseX:word, MouseY:word, ButtonState:byte
; timing.asm
        externdef TimerInstall:near, TimerUninstall:near, ShowFrame:near
        externdef Randomize:near, RandNum:near, FrameCount:word
; player.asm
        externdef PlacePlayer:near, CheckDash:near, MovePlayer:near, CheckPickUp:near
        externdef CheckCollision:near, DrawPlayer:near, DrawPopup:near
        externdef ThisPlayer:PlayerType, DashTimer:byte, Shield:byte, StreakTimer:byte
        externdef TimesCaught:byte
; enemies.asm
        externdef ClearEnemies:near, CheckNewEnemies:near, MoveEnemies:near, DrawEnemies:near
        externdef EnemyArray:EnemyType, Alarm:byte
; game.asm
        externdef DoGame:near, DrawWorld:near
        externdef Shop:ShopType, SelectedLevel:word, PlayerDifficulty:byte, GameOver:byte
        externdef Quota:word, TimeLeft:word, ExitX:word
; status.asm
        externdef DrawFooter:near, DrawStatus:near, PrintHint:near
; buttons.asm
        externdef OpenScreen:near, DrawBackdrop:near, RunButtons:near, Hovered:word
; menus.asm
        externdef MainMenu:near, OptionMenu:near, HelpScreen:near, GameMenu:near
        externdef MenuChoice:word, MainMenuImg:byte, OptionMenuImg:byte, GameMenuImg:byte
; results.asm
        externdef ShowResult:near, ShowVerdict:near, CountFund:near
        externdef Stars:byte, WonImg:byte, LostImg:byte, AlohaImg:byte
; sound.asm
        externdef LoadSounds:near, InitSoundFX:near, KillSoundFX:near, PlayIt:near
        externdef KillMidi:near, RepeatMidi:near, MusicOn:byte, EffectsOn:byte
; network.asm
        externdef InitNetwork:near, CloseNetwork:near, KeepInTouch:near, Transmit:near
        externdef NetPost:near, DrawRival:near, grp_name:byte, my_name:byte
        externdef TwoPlayer:byte, MyNum:byte, RivalNum:byte, Exit:byte, Lost:byte
        externdef PlayerTwoScore:word, RivalResult:byte, RivalX:word
; chat.asm
        externdef ResetChat:near, RunChat:near, DisplayChat:near, StringCopy:near
        externdef RecvMsg:byte, Talk:byte
cseg    ends
